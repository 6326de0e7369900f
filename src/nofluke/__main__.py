from nofluke.cli.main import main

main()
