# password: k9Xw2LqT7vRb4ZpM
password: ${DB_PASSWORD}
apiToken: ${{ secrets.Deploy2Token }}
existingSecret: k8s-webhook-s3-cert
secret: "%env(App2Secret)%"
admin_password: $2y$13$k9Xw2LqT7vRb4ZpMk9Xw2LqT7vRb4ZpM
db_password: ENC[AES256_GCM,data:k9Xw2LqT7vRb4ZpM]
base: &db1Password unset
root_password: *db1Password
nextPageToken: k9Xw2LqT7vRb4ZpM
link: https://sk-shop.invalid/a1/a/long/path/to/some/page/of/the/shop
