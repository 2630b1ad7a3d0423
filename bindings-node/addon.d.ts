// For type-checking native.js. index.js describes the addon.
declare module "*.node";
