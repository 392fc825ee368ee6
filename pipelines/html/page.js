// Optional: selects the same run in all sections, and keeps the clicked tab at its scroll position while the panels
// above it change in height.
document.addEventListener("change", ({ target }) => {
	const top = target.parentNode.getBoundingClientRect().top;
	for (const tab of document.querySelectorAll(".tabs > input"))
		if (tab.value === target.value && tab.name !== target.name) tab.checked = true;
	scrollBy(0, target.parentNode.getBoundingClientRect().top - top);
});
