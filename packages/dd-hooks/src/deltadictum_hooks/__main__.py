from deltadictum_hooks.entry import main

main()
