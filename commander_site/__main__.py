from commander_site.cli import main

main()
