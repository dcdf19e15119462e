# The discount comes before the tax.

cat <<EOF
# On applique la remise avant la taxe.
EOF
