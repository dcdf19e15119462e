BROKER = "amqp://shop:password@mq/"
MAILER = f"smtp://shop:{password1x2}@mail/"
