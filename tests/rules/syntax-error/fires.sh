for file in *; do
  if [ -f "$file" ]; then
    echo "$file"
done
