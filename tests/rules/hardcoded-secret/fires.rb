password = "k8Zq3vLw"
