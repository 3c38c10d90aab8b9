from tilecalc.cli.main import main

main(prog_name="tilecalc")
