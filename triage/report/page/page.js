// The page is whole without this. It opens the card that a link names, scrolls wide timelines to
// their failing step, and makes Copy work.
function openTarget() {
    const card = document.getElementById(location.hash.slice(1));
    if (card && card.matches("details")) card.open = true;
}
addEventListener("hashchange", openTarget);
openTarget();

function showFailingStep(card) {
    const step = card.querySelector(".step.fails");
    if (!step || !card.open) return;
    const view = step.closest(".scroll");
    const hidden = step.getBoundingClientRect().right - view.getBoundingClientRect().right;
    if (hidden > 0) view.scrollLeft += hidden + 24;
}
for (const card of document.querySelectorAll(".card")) {
    card.addEventListener("toggle", () => showFailingStep(card));
    showFailingStep(card);
}

for (const button of document.querySelectorAll("h4 button")) {
    const ticket = button.parentNode.nextElementSibling;
    button.hidden = false;
    button.addEventListener("click", async () => {
        getSelection().selectAllChildren(ticket);
        try {
            await navigator.clipboard.writeText(ticket.textContent);
            button.textContent = "Copied";
        } catch {
            button.textContent = "Selected: press Ctrl-C";
        }
    });
}
