-- The discount comes before the tax.

SELECT '
-- On applique la remise avant la taxe.';
