cat <<EOF
<<<<<<< HEAD
a
=======
b
>>>>>>> main
EOF
