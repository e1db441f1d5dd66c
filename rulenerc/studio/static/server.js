// Asking the server.

export async function ask(question, content = {}) {
  const response = await fetch(`api/${question}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-Studio-Secret": location.hash.slice(1) },
    body: JSON.stringify(content),
  }).catch(() => {
    throw new Error("The studio has stopped. Start it again, and open the new address.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** Runs the job when called. Calls during a run lead to one more run, so the newest state is always shown. */
export function latest(job) {
  let running = false, again = false;
  return async function run() {
    again = running;
    if (running) return;
    running = true;
    await job().finally(() => { running = false; });
    if (again) await run();
  };
}
