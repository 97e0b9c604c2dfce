"""Plans: verifying them against PDDL with Z3, and asking a model until one passes."""
