export const routes = { resetPassword: '/api/v1/auth/resetPass' };
export const webhookSecret = "k8s-webhook-s3-cert";
export const firebase = { apiKey: "AIzaSyB7q2Lx9TmW4vRk8ZpN3cYd6HfJ1sGe5Ua" };
export const stripeApiKey = "pk_live_k9Xw2LqT7vRb4ZpM";
