BROKER = "amqp://shop:k8Zq3vLw@mq/"
