password: k9Xw2LqT7vRb4ZpM
environment:
  - DB_PASSWORD=k9Xw2LqT7vRb4ZpM1
env:
  - name: API_TOKEN
    value: "k9Xw2LqT7vRb4ZpM2"
url: postgres://shop:k9Xw2LqT7vRb4ZpM@db/shop
DEPLOY_TOKEN: k9Xw2LqT7vRb4ZpM3
smtp_pass: k9Xw2LqT7vRb4ZpM4
