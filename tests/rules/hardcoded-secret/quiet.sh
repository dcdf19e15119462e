DB_PASSWORD="$(base64 -d Vault2File)"
API_KEY=$Base64Key
SECRET="$1_Part2b"
