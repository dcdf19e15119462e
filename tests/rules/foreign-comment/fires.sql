-- On applique la remise avant la taxe.
SELECT 2;
