package shop

const secret = "k8Zq3vLw"
