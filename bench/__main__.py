import atexit
import gc
import os
import sys

if __name__ == "__main__":
    # `python -m` puts the working folder first on the path, where a scanned `json.py` would pass for the library.
    is_in_checkout = os.path.realpath(__file__) == os.path.realpath("bench/__main__.py")
    if sys.argv[1:2] == ["scan"] and not is_in_checkout:
        sys.path[:] = [each for each in sys.path if os.path.realpath(each) != os.path.realpath(".")]

    from bench.cli.app import main

    atexit.register(gc.freeze)  # spares the last search for cycles, which takes as long as a small command
    main()
