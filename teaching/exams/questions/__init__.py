"""The exams' questions. ``teaching.exams.question`` says what each one's two files hold."""
