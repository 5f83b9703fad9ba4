"""The API that people and scripts call, as Django REST framework. REST_FRAMEWORK in the settings names these parts."""
