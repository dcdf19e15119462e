app.post('/sum', (req, res) => res.json(redis.eval(SCRIPT, req.body.key)));
const run = (formula) => eval(formula);
