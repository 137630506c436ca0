// The build copies the package's dist/browser.js to this folder.
export * from "bloomwire";
