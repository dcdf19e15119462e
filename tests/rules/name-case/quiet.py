class Cart(Visitor):
    def setUp(self):
        pass

    def visit_Name(self):
        pass
