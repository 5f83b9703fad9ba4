"""The API's descriptions of itself: OpenAPI documents, the API page and each rule set's Connect page."""
