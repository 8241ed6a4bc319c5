// The page is whole without this. It opens the card that a link names, scrolls wide timelines to
// their failing step, and makes Copy work.
function openTarget() {
    const card = document.getElementById(location.hash.slice(1));
    if (card && card.matches("details")) card.open = true;
}
addEventListener("hashchange", openTarget);
openTarget();

for (const card of document.querySelectorAll(".card")) {
    card.addEventListener("toggle", () => {
        const step = card.querySelector(".step.fails");
        if (!step || !card.open) return;
        const view = step.closest(".scroll");
        view.scrollLeft += Math.max(step.getBoundingClientRect().right - view.getBoundingClientRect().right + 24, 0);
    });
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
