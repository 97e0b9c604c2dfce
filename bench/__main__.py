import atexit
import gc

from bench.cli.app import main

if __name__ == "__main__":
    atexit.register(gc.freeze)  # spares the last search for cycles, which takes as long as a small command
    main()
