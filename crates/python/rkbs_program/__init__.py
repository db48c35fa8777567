"""The ``rkbs`` command. It stands apart from the package, whose imports take a second."""

import signal
import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec


def main() -> int:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform != "win32":
        # The program holds these back while it replaces a file, and so must NumPy's threads.
        held = signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM
        signal.pthread_sigmask(signal.SIG_BLOCK, held)
    package = find_spec("rkbs")
    spec = package and PathFinder.find_spec("rkbs._core", package.submodule_search_locations)
    assert spec and spec.loader, "rkbs is not wholly installed"
    core = module_from_spec(spec)
    spec.loader.exec_module(core)
    return int(core.program(sys.argv))
