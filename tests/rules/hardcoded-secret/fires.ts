const apiKey = "k8Zq3vLw0pXn5tRb";
