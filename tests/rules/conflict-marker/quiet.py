SAMPLE = """
<<<<<<< HEAD
a
=======
b
>>>>>>> main
"""
