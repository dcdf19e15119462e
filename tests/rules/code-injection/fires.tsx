app.post('/sum', (req, res) => res.json(eval(req.body.formula)));
