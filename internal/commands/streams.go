package commands

var streamCommands []command
