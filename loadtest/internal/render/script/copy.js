// Gives each listing a button that copies its whole file.

/** A page served over plain HTTP has no navigator.clipboard. @param {string} text */
function copyByCommand(text) {
  /** @param {ClipboardEvent} event */
  const fill = (event) => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };
  document.addEventListener('copy', fill);
  const copied = document.execCommand('copy');
  document.removeEventListener('copy', fill);
  return copied;
}

/** @param {string} text */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return copyByCommand(text);
  }
}

for (const listing of document.querySelectorAll('.listing[data-whole]')) {
  const label = 'Copy the file';
  const button = Object.assign(document.createElement('button'), { type: 'button', textContent: label, ariaLive: 'polite' });
  button.addEventListener('click', async () => {
    const copied = await copy(listing.getAttribute('data-whole') ?? '');
    button.textContent = copied ? 'Copied' : 'Not copied: select the text';
  });
  button.addEventListener('blur', () => {
    button.textContent = label;
  });
  listing.querySelector('figcaption')?.prepend(button);
}
