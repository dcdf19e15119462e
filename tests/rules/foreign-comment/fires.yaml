# On applique la remise avant la taxe.
rate: 2
