from graphlib import TopologicalSorter

import grimp


def test_no_imports_form_a_circle():
    """Imports inside functions and behind TYPE_CHECKING count. On a circle, the sorter raises and lists it."""
    graph = grimp.build_graph("rulenerc", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("rulenerc.engine.run") < order.index("rulenerc.recognizer")
