# The discount comes before the tax.

# title: "On applique la remise avant la taxe."
note: |
  # On applique la remise avant la taxe.

# title: Bienvenue sur le site de la boutique
