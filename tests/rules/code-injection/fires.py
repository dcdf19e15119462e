def total(request):
    formula = request.POST.get("formula")
    return eval(formula)
