services:
  web:
    image: shop
   ports: [80]
