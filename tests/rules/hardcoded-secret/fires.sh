export DB_PASSWORD=k9Xw2LqT7vRb4ZpM
login "${API_KEY:-k9Xw2LqT7vRb4ZpM}"
