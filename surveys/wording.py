"""Every word that a participant reads, with its default. A study can replace each one."""

from typing import NamedTuple


class Phrase(NamedTuple):
    label: str  # what the researcher's form calls it
    text: str


PASSAGES = {
    "title": Phrase("Title", "How do these images feel?"),
    "consent": Phrase(
        "Information and consent",
        "In this study you look at images and describe the impression that each one makes on you.\n\n"
        "Taking part is voluntary. Your answers and the time that they take are stored for research; your IP "
        "address is not. You can stop at any point, and you can have your answers erased.",
    ),
    "warning": Phrase("Content warning, shown before consent", ""),
    "instructions": Phrase(
        "Instructions",
        "You will see one image at a time. On each line, choose the point that best fits how the image feels "
        "to you: the closer to a word, the better that word fits.\n\n"
        "There are no right or wrong answers, so go with your first impression.",
    ),
    "debrief": Phrase("Debrief", "Your answers are stored. Thank you for your time."),
}

PHRASES = {
    "agree": Phrase("Giving consent", "I agree to take part"),
    "disagree": Phrase("Refusing consent", "No, thank you"),
    "declined": Phrase("After refusing", "This visit has stored nothing. You can close this page."),
    "resume": Phrase("Coming back", "Continue where I left off"),
    "someone_else": Phrase("On a shared computer", "Someone has already begun this study in this browser. If that was not you, start below."),
    "earlier": Phrase("Refusing after an earlier visit", "Answers from an earlier visit in this browser are still stored."),
    "about_you": Phrase("Above the background questions", "About you"),
    "decline": Phrase("Declining a question", "Prefer not to say"),
    "optional": Phrase("Beside a free-text question", "You may leave this blank."),
    "how_to": Phrase("Above the instructions", "What to do"),
    "keys": Phrase("Keyboard hint", "On a keyboard, the number keys rate and move on."),
    "begin": Phrase("Starting to rate", "Begin"),
    "image": Phrase("The image, for screen readers", "The image to rate"),
    "progress": Phrase("The progress bar, for screen readers", "Progress"),
    "practice": Phrase("On a practice image", "Practice"),
    "not_at_all": Phrase("Low end of a single adjective", "not at all"),
    "very": Phrase("High end of a single adjective", "very"),
    "emotion": Phrase("The emotion question", "Which emotion does it stir most?"),
    "check": Phrase("Attention check; {number} is the grade", "This is an attention check. Please choose {number} on every line."),
    "next": Phrase("Sending an answer", "Next"),
    "skip": Phrase("Skipping an image", "Skip this image"),
    "incomplete": Phrase("When a line is unanswered", "Please answer every line."),
    "loading": Phrase("While an image loads", "Loading the image…"),
    "hidden": Phrase("After the viewing time", "Please rate the image that you just saw."),
    "play": Phrase("Starting a clip", "Play the clip"),
    "replay": Phrase("After a clip", "Watch again"),
    "watch": Phrase("While a clip plays", "Please watch the clip to its end, and then answer."),
    "offline": Phrase("While offline", "No connection. Your answers are kept, and will be sent when it returns."),
    "unavailable": Phrase("While the server cannot store answers", "The study cannot go on just now. Please keep this page open, so that your answer is not lost, and try again in a moment."),
    "retry": Phrase("Trying again", "Try again"),
    "saving": Phrase("While the last answers are sent", "Saving your answers. Please keep this page open."),
    "thanks": Phrase("Above the debrief", "Thank you"),
    "code": Phrase("Above the completion code", "Your completion code"),
    "return": Phrase("Returning to the recruiter", "Confirm that I took part"),
    "next_participant": Phrase("Kiosk: starting again", "Next participant"),
    "withdraw": Phrase("Link to withdrawing", "Withdraw"),
    "withdraw_question": Phrase("Before erasing", "Withdraw from the study and erase all of your answers? This cannot be undone."),
    "erase": Phrase("Erasing", "Erase my answers"),
    "keep": Phrase("Not erasing", "Keep them"),
    "erased": Phrase("After erasing", "Your answers have been erased. You can close this page."),
    "ask_to_withdraw": Phrase("Kiosk: withdrawing later", "To have these answers erased, please ask the researcher."),
    "not_open": Phrase("While paused or unpublished", "This study is not open at the moment. Please try again later."),
    "closed": Phrase("Once closed or complete", "This study has ended. Thank you for your interest."),
    "full": Phrase("While all places are held", "All places are taken at the moment. One may come free, so please try again later."),
    "no_id": Phrase("When the recruiter's id is missing", "This link lacks your participant id. Please open the study from the site where you signed up."),
}  # fmt: skip

DEFAULTS = {key: phrase.text for key, phrase in (PASSAGES | PHRASES).items()}
