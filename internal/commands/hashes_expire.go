package commands

var fieldDeadlineCommands []command
