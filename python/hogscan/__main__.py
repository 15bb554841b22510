from hogscan.cli import main

main(prog_name="hogscan")
