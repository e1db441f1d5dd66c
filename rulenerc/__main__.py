from rulenerc.cli.main import main

main()
