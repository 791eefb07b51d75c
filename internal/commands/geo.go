package commands

var geoCommands []command
