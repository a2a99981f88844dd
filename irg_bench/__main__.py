from irg_bench.cli import main

main()
