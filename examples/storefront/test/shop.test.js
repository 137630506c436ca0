// One process runs every suite, so that the shop starts once.

import "./page.js";
import "./features.js";
import "./checkout.js";
import "./filter.js";
