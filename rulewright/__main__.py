from rulewright.command import main

main()
