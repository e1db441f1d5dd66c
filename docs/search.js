// The search reads "-" before a word as "without", and finds nothing for "--". Readers mean an option, so drop the dashes.
document.addEventListener("input", ({ target }) => {
  if (target.name === "query" && /(^|\s)--/.test(target.value)) {
    target.value = target.value.replace(/(^|\s)--+/g, "$1");
  }
}, true);
