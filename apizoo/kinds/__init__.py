"""What is particular to each kind of API: functions, tools, routes and hubs."""
