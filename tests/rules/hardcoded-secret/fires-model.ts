export const geminiApiKey = "AIzaSyB7q2Lx9TmW4vRk8ZpN3cYd6HfJ1sGe5Ua";
