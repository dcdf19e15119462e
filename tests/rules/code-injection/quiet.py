def total(request, formula):
    return eval(formula) + ast.literal_eval(request.POST["extra"])
