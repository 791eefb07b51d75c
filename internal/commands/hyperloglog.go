package commands

var hyperLogLogCommands []command
