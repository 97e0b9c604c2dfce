import gc

from bench.cli.app import main

if __name__ == "__main__":
    main()
    gc.freeze()  # spares the interpreter a last search for cycles
