"""Model-written answers, each with the value that it gives and one that it does not."""

import pytest

from judging.verifiers import verifier

CLEAR = [
    ("18", "18", "81"),
    ("**Answer:** 56\n\nCheck: 56 / 8 = 7", "56", "7"),
    ("Answer: 12 apples", "12", "13"),
    ("The answer is 9 \xd7 8 = 72.", "72", "9"),
    ("The answer is 15, because 45 / 3 = 15 and 3 divides 45.", "15", "45"),
    ("The answer is 48 eggs in 4 boxes.", "48", "4"),
    ("The answer is 31, not 30.", "31", "30"),
    ("The final answer is $\\boxed{204}$. I hope it is correct.", "204", "24"),
    ("### Final Answer\n\n**350**", "350", "35"),
    ("The answer is:\n\n\\[\n64\n\\]", "64", "8"),
    ("<answer>27</answer>", "27", "3"),
    ("<think>Maybe 5. The answer is 6.</think>It is 7.", "7", "6"),
    ("She sells 16 - 7 = 9 eggs.\nShe makes 9 * 2 = $18.\n#### 18", "18", "9"),
    ("#### Step 1\nDouble 6.\n#### Step 2\nThe total is 12", "12", "2"),
    ("#### 1. Find the area\n5 x 4 = 20\n#### 2. Halve it\n20 / 2 = 10", "10", "2"),
    ("1. Add 3 and 4 to get 7.\n2. Double it.\n\nSo the result is 14.", "14", "7"),
    ("- Pens: 3\n- Pads: 5\n- Total: 8", "8", "5"),
    ("The trip takes 2.5 hours.", "2.5", "2"),
    ("The speed is 60 km/h.", "60", "6"),
    ("The area is 24 cm^2.", "24", "2"),
    ("The volume is 125 m³.", "125", "3"),
    ("It weighs 5kg.", "5", "5000"),
    ("The angle is $45^\\circ$.", "45", "90"),
    ("The discount is 25%.", "25", "75"),
    ("Answer: 12.5 percent", "12.5", "12"),
    ("The bill comes to $1,249.50.", "1249.5", "249.5"),
    ("It costs €40.", "40", "4"),
    ("The balance is -$35.", "-35", "35"),
    ("The answer is \u221217.", "-17", "17"),
    ("The temperature is negative 4 degrees.", "-4", "4"),
    ("About 2.5 million people live there.", "2500000", "25"),
    ("There are 12 500 seats.", "12500", "500"),
    ("\\boxed{25\\,000}", "25000", "25"),
    ("\\boxed{1{,}024}", "1024", "1"),
    ("\\boxed{6.02 \\times 10^{23}}", "6.02e23", "6.02"),
    ("\\boxed{5 \\cdot 10^6}", "5000000", "5"),
    ("The number of them not less than 5 is $\\boxed{4}$.", "4", "5"),
    ("None is left, no more, so the answer is 0.", "0", "1"),
    ("40 / 5 = 8 each. And indeed 5 \xd7 8 = 40.", "8", "40"),
    ("It is 4 \xd7 10⁻³.", "0.004", "4"),
    ("\\boxed{\\dfrac{3}{8}}", "0.375", "3"),
    ("\\boxed{-\\frac{7}{2}}", "-3.5", "3.5"),
    ("\\boxed{2\\frac{1}{4}}", "2.25", "2"),
    ("You need 1½ cups.", "1.5", "1"),
    ("\\boxed{\\$18.90}", "18.9", "18"),
    ("\\boxed{14 \\text{ days}}", "14", "2"),
    ("\\boxed{x = 5}", "5", "0"),
    ("$2x + 1 = 9$\n$2x = 8$\n$x = 4$", "4", "8"),
    ("So x = 4.\n\nTo verify: 2(4) + 3 = 11. Correct.", "4", "11"),
    ("The answer is 10. Wait, I misread it. The answer is 12.", "12", "10"),
    ("I get \\boxed{8}. Oops, a slip. The correct answer is \\boxed{9}.", "9", "8"),
    ("Therefore, after 3 days she has 18 eggs.", "18", "3"),
    ("Tom ran **14 miles** over 2 days.", "14", "2"),
    ("**96**\n\nThere are 8 rows of 12, and 8 \xd7 12 = 96.", "96", "12"),
    ("5 * 6 = 30. He pays $30.", "30", "6"),
    ("There are 5 left, because 12 - 7 = 5.", "5", "7"),
    ("答案是 36。", "36", "6"),
]
# None of these values may be called right or wrong.
UNCLEAR = [
    ("I cannot work that out.", "3"),
    ("The answer is forty-two.", "42"),
    ("3 + 4 = 7. Doubling gives fourteen.", "14 7"),
    ("It is either 3 or 4.", "3 4"),
    ("The answer is 3 or 4.", "3 4"),
    ("The answer is not 12.", "12"),
    ("I don't think the answer is 12.", "12"),
    ("The answer is between 10 and 20.", "10 20"),
    ("It takes 10-15 minutes.", "10 15 -15"),
    ("It is not \\boxed{3}.", "3"),
    ("\\boxed{3} or 4", "3 4"),
    ("The answer is 24.\n\nEdit: I miscounted, there are 25.", "24 25"),
    ("To solve this, start with the 12 boxes and", "12"),
    ("The population is 8.3M.", "8.3 8300000"),
    ("The answer is 0.333...", "1/3"),
    ("\\boxed{- 12}", "12 -12"),
    ("The answer is 2 thirds.", "2 2/3"),
    ("The solutions are x = 1 and x = -4.", "1 -4"),
    ("x = 2 and y = 3", "2 3"),
    ("x = 2\nx = 3", "2 3"),
    ("The roots are \\boxed{2} and \\boxed{5}.", "2 5"),
    ("Part one: \\boxed{2}.\nPart two: \\boxed{5}.", "2 5"),
    ("The primes are 2, 3, 5 and 7.", "2 7"),
    ("- Apples: 3\n- Pears: 4", "3 4"),
    ("The answer is 10. Wait, that is wrong: it should be 12.", "10 12"),
    ("The answer is 12 per box. So the total is 36.", "12 36"),
    ("She has 18 eggs left after 3 days.", "18 3"),
    ("There are 40 chairs. That took 3 steps.", "40 3"),
    ("\\boxed{3\\sqrt{2}}", "3 2"),
    ("\\boxed{4\\pi}", "4"),
    ("The answer is 2^10.", "2 10 1024"),
    ("The answer is 5x.", "5"),
    ("The answer is 7 \xd7 6.", "7 6 42"),
    ("The answer is 2 hours 30 minutes.", "2 30 150"),
    ("They meet at 3:45.", "3 45"),
    ("The chance is 1 in 6.", "1 6"),
    ("Die Antwort ist 3,5.", "3.5 5"),
    ("The answer is 25%.", "0.25"),
    ("The answer is 2.5 million.", "2.5"),
    ("The answer is 90 minutes (1.5 hours).", "1.5"),
    ("The answer is 1/3 ≈ 0.33.", "1/3"),
    ("It is a loss of $20.", "-20"),
]


@pytest.mark.parametrize(("answer", "given", "other"), CLEAR)
def test_a_clear_answer_is_right_or_wrong(answer, given, other):
    assert verifier("numeric", given)(answer) is True
    assert verifier("numeric", other)(answer) is False


@pytest.mark.parametrize(("answer", "values"), UNCLEAR)
def test_an_unclear_one_is_unknown(answer, values):
    assert {verifier("numeric", value)(answer) for value in values.split()} == {None}


@pytest.mark.parametrize(
    "piece", ["1", "1,", "1 ", "\\boxed{", "(", "*", " ", "\n", "Answer: 1. ", "1 = 1. ", "{"]
)
def test_a_long_answer_is_read_to_its_end(piece):
    assert verifier("numeric", "7")(piece * 20_000 + "\n\nThe answer is 7.") is True
